// Runs before the first paint, so a dark page never flashes white. It is a file
// because the server's content security policy allows no inline script.
(() => {
  let chosen = null;
  try {
    chosen = localStorage.getItem("lakehouse.theme");
  } catch {
    // Storage can be switched off; the system's preference then applies.
  }
  const dark =
    chosen === "dark" || (chosen !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  document.documentElement.dataset.mantineColorScheme = dark ? "dark" : "light";
})();
