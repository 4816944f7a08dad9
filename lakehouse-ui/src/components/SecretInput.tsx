import { PasswordInput, type PasswordInputProps } from "@mantine/core";
import { useTranslation } from "react-i18next";

export function SecretInput(props: PasswordInputProps) {
  const { t } = useTranslation();
  return (
    <PasswordInput
      // Stops a password manager from filling the console's own password into other secrets.
      autoComplete="new-password"
      aria-invalid={Boolean(props.error)}
      visibilityToggleButtonProps={{ "aria-label": t("action.reveal"), tabIndex: 0 }}
      {...props}
    />
  );
}
