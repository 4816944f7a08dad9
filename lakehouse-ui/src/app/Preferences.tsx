import { ActionIcon, Menu, useMantineColorScheme } from "@mantine/core";
import { Check, Languages, type LucideIcon, Monitor, Moon, Sun } from "lucide-react";
import { useTranslation } from "react-i18next";
import { chooseLanguage, type Language, languages } from "@/i18n";

const themeIcons = { light: Sun, dark: Moon, auto: Monitor };
const themes = ["light", "dark", "auto"] as const;

/** The language and theme menus. Both are kept in this browser, and work before signing in. */
export function Preferences() {
  const { t, i18n } = useTranslation();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <>
      <Choice
        label={t("app.language")}
        icon={Languages}
        options={Object.entries(languages).map(([value, label]) => ({
          value: value as Language,
          label,
        }))}
        value={i18n.language}
        onChange={chooseLanguage}
      />
      <Choice
        label={t("app.theme")}
        icon={themeIcons[colorScheme]}
        options={themes.map((value) => ({ value, label: t(`app.themes.${value}`) }))}
        value={colorScheme}
        onChange={setColorScheme}
      />
    </>
  );
}

interface ChoiceProps<Value> {
  label: string;
  icon: LucideIcon;
  options: { value: Value; label: string }[];
  value: string;
  onChange: (value: Value) => void;
}

function Choice<Value extends string>({
  label,
  icon: Icon,
  options,
  value,
  onChange,
}: ChoiceProps<Value>) {
  return (
    <Menu position="top-end" shadow="md" width={160} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" c="dimmed" aria-label={label} title={label}>
          <Icon size={15} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {options.map((option) => (
          <Menu.Item
            key={option.value}
            aria-current={option.value === value}
            rightSection={option.value === value && <Check size={13} />}
            onClick={() => onChange(option.value)}
          >
            {option.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
