import { Checkbox, Radio, Select, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { useSettings } from "@/api/settings";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { addDays, monthStart } from "@/format/days";
import { useFormat } from "@/format/format";
import { noOwner, ownershipQuery, type Subject, teamsQuery, useChange } from "./queries";

const byRules = "rules";
const starts = ["today", "month", "open", "dates"] as const;

interface AssignDialogProps {
  subject: Subject;
  ids: [number, ...number[]];
  /** They lack an owner, so the choice should reach back, and only fill the gaps. */
  unowned: boolean;
  /** The first day to suggest, if it must be a certain one. */
  since?: string;
  onDone?: () => void;
  onClose: () => void;
}

export function AssignDialog({ subject, ids, unowned, since, onDone, onClose }: AssignDialogProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const { today } = useSettings();
  const teams = useQuery(teamsQuery).data;
  const firstOpenDay = useQuery(ownershipQuery(subject, ids[0])).data?.first_open_day;
  const [team, setTeam] = useState<string | null>(null);
  const [chosenStart, setStart] = useState<string>();
  const [dates, setDates] = useState({ first: since ?? today, last: "" });
  const [onlyGaps, setOnlyGaps] = useState(unowned);

  const isClosed = (day?: string) => Boolean(day && firstOpenDay && day < firstOpenDay);
  const start = chosenStart ?? (isClosed(since) ? "dates" : unowned ? "open" : "today");
  const from = { today, month: monthStart(today), dates: dates.first }[start];
  const hasTeam = team !== byRules && Number(team) !== noOwner;
  const save = useChange(
    () =>
      unwrap(
        api.POST("/owners", {
          body: {
            [`${subject}s`]: ids,
            ...(team === byRules ? { follow_rules: true } : { team_id: Number(team) }),
            only_unowned: onlyGaps && hasTeam,
            from,
            to: start === "dates" && dates.last ? addDays(dates.last, 1) : undefined,
          },
        }),
      ),
    () => {
      onDone?.();
      onClose();
    },
  );
  const errors = fieldErrors(save.error);

  return (
    <FormDialog
      title={t(`owner.assignTitle.${subject}`, { count: ids.length })}
      submitLabel={t("owner.assign")}
      disabled={team === null}
      change={save}
      fields={start === "dates" ? ["team_id", "from", "to"] : ["team_id"]}
      onClose={onClose}
    >
      <Select
        data-autofocus
        searchable
        label={t("teams.team")}
        description={teams?.length === 0 ? t("owner.noTeams") : t("owner.manualWins")}
        nothingFoundMessage={t("list.noMatch")}
        error={errors.team_id}
        data={[
          ...(teams ?? []).map(({ id, name }) => ({ value: String(id), label: name })),
          { value: String(noOwner), label: t("group.unowned") },
          { value: byRules, label: t("owner.followRules") },
        ]}
        value={team}
        onChange={setTeam}
      />
      <Radio.Group label={t("owner.when")} value={start} onChange={setStart}>
        <Stack gap={6} mt={6}>
          {starts.map((value) => (
            <Radio key={value} size="xs" value={value} label={t(`owner.starts.${value}`)} />
          ))}
        </Stack>
      </Radio.Group>
      {start === "dates" && (
        <SimpleGrid cols={2} spacing={10}>
          <TextInput
            type="date"
            required
            withAsterisk={false}
            max="2199-12-31"
            label={t("period.firstDay")}
            error={errors.from}
            value={dates.first}
            onChange={(event) => setDates({ ...dates, first: event.currentTarget.value })}
          />
          <TextInput
            type="date"
            min={dates.first}
            max="2199-12-30"
            label={t("owner.lastDay")}
            error={errors.to}
            value={dates.last}
            onChange={(event) => setDates({ ...dates, last: event.currentTarget.value })}
          />
        </SimpleGrid>
      )}
      {unowned && (team === null || hasTeam) && (
        <Checkbox
          size="xs"
          label={t("owner.onlyGaps")}
          checked={onlyGaps}
          onChange={(event) => setOnlyGaps(event.currentTarget.checked)}
        />
      )}
      {firstOpenDay &&
        (isClosed(from) ? (
          <Notice tone="warning" title={t("owner.closed", { day: format.day(firstOpenDay) })}>
            {t(`owner.correction.${subject}`)}
          </Notice>
        ) : (
          <Text size="xs" c="dimmed">
            {t("owner.closed", { day: format.day(firstOpenDay) })}
          </Text>
        ))}
    </FormDialog>
  );
}
