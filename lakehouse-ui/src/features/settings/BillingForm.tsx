import { Autocomplete, Button, Stack, TextInput } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { settingsQuery, useSettings } from "@/api/settings";
import { Notice } from "@/components/Notice";
import { Failure } from "@/components/States";
import { browserZone, TimeZoneInput } from "@/components/TimeZoneInput";
import { useFormat } from "@/format/format";

const currencies = Intl.supportedValuesOf("currency");

export function BillingForm({ submitLabel }: { submitLabel: string }) {
  const { t } = useTranslation();
  const format = useFormat();
  const queryClient = useQueryClient();
  const settings = useSettings();
  const suggestZone = !settings.confirmed && !settings.locked.includes("time_zone");
  const [draft, setDraft] = useState({
    time_zone: suggestZone ? browserZone() : (settings.pending_time_zone ?? settings.time_zone),
    currency: settings.currency,
    per_gib_month: settings.per_gib_month,
  });
  const save = useMutation({
    mutationFn: () => unwrap(api.PUT("/settings/billing", { body: draft })),
    onSuccess: (saved) => {
      queryClient.setQueryData(settingsQuery.queryKey, saved);
      // Every cost on every page follows from these.
      void queryClient.invalidateQueries();
    },
  });
  const errors = fieldErrors(save.error);
  const inputOf = (name: keyof typeof draft) => {
    const locked = settings.locked.includes(name);
    return {
      label: t(`billing.${name}.label`),
      description: locked ? t("billing.locked") : t(`billing.${name}.help`),
      disabled: locked,
      required: true,
      withAsterisk: false,
      error: errors[name],
      value: draft[name],
    };
  };
  const change = (changes: Partial<typeof draft>) => {
    save.reset();
    setDraft({ ...draft, ...changes });
  };

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Stack gap={12} pt={6}>
        <TimeZoneInput
          {...inputOf("time_zone")}
          onChange={(zone) => change({ time_zone: zone.trim() })}
        />
        {settings.pending_time_zone && settings.pending_from && (
          <Notice
            tone="accent"
            title={t("billing.pending", {
              zone: settings.pending_time_zone,
              day: format.day(settings.pending_from),
              current: settings.time_zone,
            })}
          />
        )}
        <Autocomplete
          {...inputOf("currency")}
          data={currencies}
          limit={40}
          onChange={(code) => change({ currency: code.trim().toUpperCase() })}
        />
        <TextInput
          {...inputOf("per_gib_month")}
          inputMode="decimal"
          onChange={(event) => change({ per_gib_month: event.currentTarget.value.trim() })}
        />
        {save.error && Object.keys(errors).length === 0 && <Failure error={save.error} />}
        {save.isSuccess && <Notice tone="good" title={t("billing.saved")} />}
        <div>
          <Button
            type="submit"
            loading={save.isPending}
            disabled={settings.confirmed && settings.locked.length === Object.keys(draft).length}
          >
            {submitLabel}
          </Button>
        </div>
      </Stack>
    </form>
  );
}
