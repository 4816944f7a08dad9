export function saveFile(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  // Safari reads the address after click() has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
