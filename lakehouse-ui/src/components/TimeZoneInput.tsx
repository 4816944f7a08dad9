import { Autocomplete, type AutocompleteProps } from "@mantine/core";

const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Suggests the browser's zones, but takes any name: the server's list decides. */
export function TimeZoneInput(props: AutocompleteProps) {
  return <Autocomplete data={zones} limit={40} spellCheck={false} {...props} />;
}
