import { Radio, Select, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { Fact, Facts } from "@/components/Facts";
import { FormDialog } from "@/components/FormDialog";
import { AdjustmentText } from "./LineTables";
import { type Line, type Month, monthsQuery, useStatementChange } from "./queries";
import { Amount, useWording } from "./wording";

export function AddAdjustment({ month, onClose }: { month: Month; onClose: () => void }) {
  const { t } = useTranslation();
  const words = useWording();
  const earlier = (useQuery(monthsQuery).data ?? []).filter(({ state }) => state === "closed");
  const [draft, setDraft] = useState({ team: "", amount: "", reason: "", for_month: month.month });
  const { team, ...rest } = draft;
  const add = useStatementChange(
    () =>
      unwrap(
        api.POST("/statements/{month}/adjustments", {
          params: { path: { month: month.month } },
          body: { ...rest, team_id: Number(team) },
        }),
      ),
    onClose,
  );
  const errors = fieldErrors(add.error);
  const change = (changes: Partial<typeof draft>) => {
    add.reset();
    setDraft({ ...draft, ...changes });
  };
  return (
    <FormDialog
      title={t("statements.add.title")}
      submitLabel={t("statements.add.submit", { month: words.month(month.month) })}
      change={add}
      fields={["team_id", "amount", "reason", "for_month"]}
      disabled={team === ""}
      onClose={onClose}
    >
      <Select
        label={t("statements.team")}
        searchable
        data={month.teams.map((row) => ({
          value: String(row.team_id),
          label: words.team(row.team_id, row.team),
        }))}
        value={team || null}
        error={errors.team_id}
        onChange={(id) => change({ team: id ?? "" })}
      />
      <TextInput
        label={t("statements.amountIn", { currency: month.currency })}
        description={t("statements.add.amountHelp")}
        value={draft.amount}
        error={errors.amount}
        onChange={(event) => change({ amount: event.currentTarget.value })}
      />
      <TextInput
        label={t("statements.reason")}
        description={t("statements.add.reasonHelp")}
        maxLength={500}
        value={draft.reason}
        error={errors.reason}
        onChange={(event) => change({ reason: event.currentTarget.value })}
      />
      {earlier.length > 0 && (
        <Select
          label={t("statements.forMonth")}
          data={[month, ...earlier].map(({ month: value }) => ({
            value,
            label: words.month(value),
          }))}
          value={draft.for_month}
          error={errors.for_month}
          onChange={(chosen) => change({ for_month: chosen ?? month.month })}
        />
      )}
    </FormDialog>
  );
}

interface LineDialogProps {
  month: string;
  line: Line;
  onClose: () => void;
}

function LineFacts({ line }: { line: Line }) {
  const { t } = useTranslation();
  const words = useWording();
  return (
    <Facts>
      <Fact label={t("statements.team")}>{words.team(line.team_id, line.team)}</Fact>
      <Fact label={t("column.what")}>
        <AdjustmentText line={line} />
      </Fact>
      <Fact label={t("statements.amount")}>
        <Amount value={line.amount} />
      </Fact>
    </Facts>
  );
}

export function DeleteAdjustment({ month, line, onClose }: LineDialogProps) {
  const { t } = useTranslation();
  const path = { month, id: line.adjustment_id ?? 0 };
  const remove = useStatementChange(
    () => unwrap(api.DELETE("/statements/{month}/adjustments/{id}", { params: { path } })),
    onClose,
  );
  return (
    <FormDialog
      title={t("statements.deleteAdjustment")}
      submitLabel={t("statements.delete")}
      danger
      change={remove}
      onClose={onClose}
    >
      <LineFacts line={line} />
    </FormDialog>
  );
}

export function Waive({ month, line, onClose }: LineDialogProps) {
  const { t } = useTranslation();
  const words = useWording();
  const [scope, setScope] = useState("line");
  const [reason, setReason] = useState("");
  // A change of owner is a credit and a charge, which go together.
  const paired = line.cause === "owner";
  const one = { table_id: line.table_id, team_id: paired ? undefined : line.team_id };
  const body = {
    for_month: line.for_month,
    cause: line.cause,
    reason,
    ...(scope === "line" && one),
  };
  const waive = useStatementChange(
    () => unwrap(api.POST("/statements/{month}/waivers", { params: { path: { month } }, body })),
    onClose,
  );
  return (
    <FormDialog
      title={t("statements.waive.title")}
      submitLabel={t("statements.waive.button")}
      change={waive}
      fields={["reason"]}
      onClose={onClose}
    >
      <LineFacts line={line} />
      <Radio.Group value={scope} onChange={setScope} label={t("statements.waive.scope")}>
        <Stack gap={6} mt={6}>
          <Radio
            value="line"
            label={paired ? t("statements.waive.pair") : t("statements.waive.line")}
          />
          <Radio
            value="all"
            label={t("statements.waive.all", { month: words.month(line.for_month) })}
          />
        </Stack>
      </Radio.Group>
      <TextInput
        label={t("statements.reason")}
        data-autofocus
        maxLength={500}
        value={reason}
        error={fieldErrors(waive.error).reason}
        onChange={(event) => setReason(event.currentTarget.value)}
      />
      <Text c="dimmed">{t("statements.waive.help")}</Text>
    </FormDialog>
  );
}
