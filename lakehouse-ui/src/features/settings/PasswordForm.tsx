import { Button, Stack } from "@mantine/core";
import { useMutation, useSuspenseQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { userQuery } from "@/api/session";
import { Notice } from "@/components/Notice";
import { SecretInput } from "@/components/SecretInput";
import { Failure } from "@/components/States";

const blank = { current_password: "", new_password: "", repeated: "" };

export function PasswordForm() {
  const { t } = useTranslation();
  const { data: user } = useSuspenseQuery(userQuery);
  const [draft, setDraft] = useState(blank);
  const [mismatched, setMismatched] = useState(false);
  const { repeated, ...body } = draft;
  const change = useMutation({
    mutationFn: () => unwrap(api.POST("/auth/password", { body })),
    onSuccess: () => setDraft(blank),
  });
  const errors = fieldErrors(change.error);
  const inputOf = (name: keyof typeof blank) => ({
    label: t(`account.${name}`),
    required: true,
    withAsterisk: false,
    error: errors[name],
    value: draft[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => {
      change.reset();
      setMismatched(false);
      setDraft({ ...draft, [name]: event.currentTarget.value });
    },
  });

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (repeated === body.new_password) change.mutate();
        else setMismatched(true);
      }}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={user.username} />
      <Stack gap={12} pt={6}>
        <SecretInput {...inputOf("current_password")} autoComplete="current-password" />
        <SecretInput {...inputOf("new_password")} description={t("account.rule")} minLength={8} />
        <SecretInput {...inputOf("repeated")} error={mismatched && t("account.mismatch")} />
        {change.error && Object.keys(errors).length === 0 && <Failure error={change.error} />}
        {change.isSuccess && <Notice tone="good" title={t("account.changed")} />}
        <div>
          <Button type="submit" loading={change.isPending}>
            {t("account.changePassword")}
          </Button>
        </div>
      </Stack>
    </form>
  );
}
