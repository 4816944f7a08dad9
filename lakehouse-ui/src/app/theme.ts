import { type CSSVariablesResolver, createTheme } from "@mantine/core";

export const fontFamily =
  '"Inter Variable", system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

/** Charts draw outside CSS, so the page and the charts both read these values. */
export const surfaces = {
  light: {
    page: "#f7f8fa",
    panel: "#ffffff",
    hover: "#f1f3f6",
    border: "#e3e6eb",
    text: "#1a1d23",
    dimmed: "#5d6471",
    accent: "#4353cc",
    selected: "#eceefc",
    good: "#15703f",
    warning: "#8a5200",
    danger: "#bf2a2a",
  },
  dark: {
    page: "#0f1013",
    panel: "#17191d",
    hover: "#202329",
    border: "#292c33",
    text: "#e4e6eb",
    dimmed: "#9aa1ae",
    accent: "#9da8ff",
    selected: "#23263d",
    good: "#5fd196",
    warning: "#f0b556",
    danger: "#ff8f8a",
  },
};

export type Surface = typeof surfaces.light;

const variablesOf = (surface: Surface) => ({
  ...Object.fromEntries(Object.entries(surface).map(([name, value]) => [`--${name}`, value])),
  "--mantine-color-body": surface.panel,
  "--mantine-color-text": surface.text,
  "--mantine-color-dimmed": surface.dimmed,
  "--mantine-color-placeholder": surface.dimmed,
  "--mantine-color-anchor": surface.accent,
  "--mantine-color-error": surface.danger,
});

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: variablesOf(surfaces.light),
  dark: variablesOf(surfaces.dark),
});

export const theme = createTheme({
  fontFamily,
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.8125rem", lg: "1rem", xl: "1.25rem" },
  headings: { fontFamily, fontWeight: "600" },
  defaultRadius: 6,
  respectReducedMotion: true,
  cursorType: "pointer",
  primaryColor: "brand",
  primaryShade: 6,
  colors: {
    // biome-ignore format: one scale, light to dark
    brand: ["#eceefc", "#d8dcf8", "#b4bcf3", "#9da8ff", "#7583e6", "#5b6adc", "#4655d0", "#3a48b8", "#313d9e", "#283283"],
    // biome-ignore format: one scale, light to dark
    dark: ["#e4e6eb", "#c0c5ce", "#9aa1ae", "#6b7280", "#373b44", "#292c33", "#1d2025", "#17191d", "#121317", "#0f1013"],
  },
  components: {
    Button: { defaultProps: { size: "xs" } },
    Drawer: { styles: { title: { fontWeight: 600, fontSize: "1rem" } } },
    Modal: { styles: { title: { fontWeight: 600, fontSize: "1rem" } } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: "right" } },
    SegmentedControl: { defaultProps: { size: "xs", withItemsBorders: false } },
    Tooltip: {
      defaultProps: {
        multiline: true,
        maw: 300,
        fz: "xs",
        events: { hover: true, focus: true, touch: true },
      },
      styles: { tooltip: { overflowWrap: "anywhere" } },
    },
  },
});
