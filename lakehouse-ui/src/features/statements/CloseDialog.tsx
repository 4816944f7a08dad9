import { List, Text } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { Fact, Facts } from "@/components/Facts";
import { FormDialog } from "@/components/FormDialog";
import { Notice } from "@/components/Notice";
import { useFormat } from "@/format/format";
import { type Month, useStatementChange } from "./queries";
import { Amount, useWording } from "./wording";

export function CloseDialog({ month: latest, onClose }: { month: Month; onClose: () => void }) {
  const { t } = useTranslation();
  const format = useFormat();
  const words = useWording();
  const queryClient = useQueryClient();
  // A refresh in the background must not change what is being agreed to.
  const [month] = useState(latest);
  const close = useStatementChange(async () => {
    const call = api.POST("/statements/{month}/close", {
      params: { path: { month: month.month } },
      body: { total: month.total, fingerprint: month.fingerprint },
    });
    // After a refusal too, so that the page behind shows what there is to review.
    await unwrap(call).finally(() => queryClient.invalidateQueries());
  }, onClose);
  const doubts = month.quality.filter(({ tables }) => tables > 0);
  const title = t("statements.close.title", { month: words.month(month.month) });
  return (
    <FormDialog title={title} submitLabel={title} change={close} onClose={onClose}>
      <Facts wideLabels>
        {month.teams.map((team) => (
          <Fact key={team.team_id} label={words.team(team.team_id, team.team)}>
            <Text ta="right">
              <Amount value={team.total} />
            </Text>
          </Fact>
        ))}
        <Fact label={t("statements.total")}>
          <Text ta="right" fw={600}>
            <Amount value={month.total} />
          </Text>
        </Fact>
      </Facts>
      {doubts.length > 0 && (
        <Notice tone="warning" title={t("statements.close.doubts")}>
          {doubts
            .map(({ kind, share }) => `${t(`statements.doubt.${kind}`)} ${format.percent(share)}`)
            .join(" · ")}
        </Notice>
      )}
      <div>
        <Text fw={550}>{t("statements.close.final")}</Text>
        <List pr={12}>
          <List.Item>{t("statements.close.freezes")}</List.Item>
          <List.Item>{t("statements.close.corrections")}</List.Item>
          {month.first && <List.Item>{t("statements.close.first")}</List.Item>}
        </List>
      </div>
    </FormDialog>
  );
}
