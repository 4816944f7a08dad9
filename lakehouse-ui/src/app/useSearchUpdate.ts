import { useNavigate } from "@tanstack/react-router";

/**
 * Returns a function that merges changes into the current page's URL. Each change is a step that
 * Back undoes, except typing, which passes `replace`.
 */
export function useSearchUpdate<Search extends object>() {
  const navigate = useNavigate();
  return (changes: Partial<Search>, replace = false) =>
    void navigate({
      to: ".",
      search: (current) => ({ ...current, ...changes }),
      replace,
      resetScroll: false,
    });
}
