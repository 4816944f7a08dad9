import { Group, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { ConnectionTest } from "@/api/types";
import { Notice } from "@/components/Notice";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";

const tones = { passed: "good", warning: "warning", failed: "danger", skipped: "neutral" } as const;

export function TestReport({ test }: { test: ConnectionTest }) {
  const { t } = useTranslation();
  const format = useFormat();
  const warned = test.steps.some(({ status }) => status === "warning");
  return (
    <Notice
      tone={test.ok ? (warned ? "warning" : "good") : "danger"}
      title={test.ok ? t("catalog.test.found", { count: test.tables }) : t("catalog.test.failed")}
    >
      <Stack gap={6} mt={6}>
        {test.steps.map(({ name, status, message, advice }) => (
          <Group key={name} gap={8} wrap="nowrap" align="start">
            <div style={{ flex: "0 0 64px" }}>
              <Tag tone={tones[status]}>{t(`catalog.test.statuses.${status}`)}</Tag>
            </div>
            <div>
              {t(`catalog.test.steps.${name}`)}
              {message && (
                <Text c={status === "passed" || status === "skipped" ? "dimmed" : undefined}>
                  {message}
                </Text>
              )}
              {advice && <Text fw={550}>{advice}</Text>}
            </div>
          </Group>
        ))}
        {test.sample.length > 0 && (
          <Text c="dimmed">
            {t("catalog.test.sample", { names: test.sample.join(", ") })}{" "}
            {test.excluded > 0 && t("catalog.test.excluded", { count: test.excluded })}
          </Text>
        )}
        {test.ok && test.next_runs.length > 0 && (
          <Text c="dimmed">
            {t("catalog.test.nextRuns", { times: test.next_runs.map(format.instant).join(" · ") })}
          </Text>
        )}
      </Stack>
    </Notice>
  );
}
