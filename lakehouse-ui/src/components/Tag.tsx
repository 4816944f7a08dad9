import { Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import classes from "./Tag.module.css";

export type Tone = "neutral" | "accent" | "good" | "warning" | "danger";

interface TagProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Why the tag is there; shown on hover and on focus. */
  why?: string;
  children: string;
}

export function Tag({ tone = "neutral", icon: Icon, why, children }: TagProps) {
  const content = (
    <>
      {Icon && <Icon size={11} />}
      <span className={classes.label}>{children}</span>
    </>
  );
  if (!why) {
    return (
      <span className={classes.tag} data-tone={tone}>
        {content}
      </span>
    );
  }
  return (
    <Tooltip label={why}>
      <button type="button" className={classes.tag} data-tone={tone}>
        {content}
      </button>
    </Tooltip>
  );
}
