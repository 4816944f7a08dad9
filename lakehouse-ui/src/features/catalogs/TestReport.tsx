import { Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import type { ConnectionTest } from "@/api/types";
import { Notice } from "@/components/Notice";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";
import classes from "./CatalogForm.module.css";

const tones = { passed: "good", warning: "warning", failed: "danger", skipped: "neutral" } as const;

export function TestReport({ test }: { test: ConnectionTest }) {
  const { t } = useTranslation();
  const format = useFormat();
  const warned = test.steps.some(({ status }) => status === "warning");
  const found = [
    t("catalog.test.found", { count: test.tables }),
    test.views > 0 && t("views.count", { count: test.views }),
    test.other_tables > 0 && t("others.count", { count: test.other_tables }),
  ];
  return (
    <Notice
      tone={test.ok ? (warned ? "warning" : "good") : "danger"}
      title={test.ok ? found.filter(Boolean).join(" · ") : t("catalog.test.failed")}
    >
      <ol className={classes.steps}>
        {test.steps.map(({ name, status, message, advice, duration_ms }) => (
          <li key={name}>
            <div>
              <Tag tone={tones[status]}>{t(`catalog.test.statuses.${status}`)}</Tag>
            </div>
            <div>
              <span className={status === "skipped" ? "dimmed" : undefined}>
                {t(`catalog.test.steps.${name}`)}
              </span>
              {message && (
                <Text c={status === "passed" || status === "skipped" ? "dimmed" : undefined}>
                  {message}
                </Text>
              )}
              {advice && <Text fw={550}>{advice}</Text>}
            </div>
            <Text size="xs" c="dimmed" ta="right" className="figure">
              {duration_ms !== null && t("catalog.test.took", { ms: Math.max(1, duration_ms) })}
            </Text>
          </li>
        ))}
      </ol>
      <Stack gap={2}>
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
