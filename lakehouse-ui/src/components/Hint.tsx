import { Tooltip, UnstyledButton } from "@mantine/core";
import { Info } from "lucide-react";

/** An explanation that opens on hover, focus or touch. */
export function Hint({ text }: { text: string }) {
  return (
    <Tooltip label={text}>
      <UnstyledButton aria-label={text} display="inline-flex" p={3} c="dimmed">
        <Info size={12} />
      </UnstyledButton>
    </Tooltip>
  );
}
