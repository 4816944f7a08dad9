import { Button } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import classes from "./CodeBlock.module.css";

/** Browsers offer navigator.clipboard only over HTTPS and on localhost. The old command works anywhere. */
function copyText(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

interface CodeFrameProps {
  title: string;
  /** What the button copies. */
  text: string;
  children: ReactNode;
}

export function CodeFrame({ title, text, children }: CodeFrameProps) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  const { start } = useTimeout(() => setCopied(false), 2000);
  const copy = async () => {
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else if (!copyText(text)) return;
    setCopied(true);
    start();
  };
  return (
    <figure className={classes.frame} aria-label={title}>
      <div className={classes.header}>
        <code>{title}</code>
        <Button
          variant="default"
          size="compact-xs"
          h={24}
          fw={500}
          flex="none"
          leftSection={copied ? <Check size={12} /> : <Copy size={12} />}
          onClick={copy}
        >
          <span aria-live="polite">{copied ? t("action.copied") : t("action.copy")}</span>
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: long lines scroll, also by keyboard */}
      <pre tabIndex={0}>{children}</pre>
    </figure>
  );
}

/** `marks` are the placeholders, such as <TOKEN>, that stand out. */
export function CodeBlock({
  title,
  text,
  marks,
}: {
  title: string;
  text: string;
  marks: string[];
}) {
  return (
    <CodeFrame title={title} text={text}>
      <div className={classes.text}>
        {text
          .split(/(<[A-Z0-9_]+>)/)
          .map((part, place) => (marks.includes(part) ? <mark key={place}>{part}</mark> : part))}
      </div>
    </CodeFrame>
  );
}
