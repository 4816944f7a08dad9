export const byteClasses = ["live", "pinned", "history", "metadata", "orphan"] as const;
export type ByteClass = (typeof byteClasses)[number];

/** Hues after Okabe and Ito's set, which stay apart under the common kinds of colour blindness. */
export const classColors: Record<ByteClass, string> = {
  live: "#2f7fd1",
  pinned: "#cc79a7",
  history: "#e69f00",
  metadata: "#009e73",
  orphan: "#8b919c",
};
