import { Progress } from "@mantine/core";
import { Ban, Check, Clock, LoaderCircle, TriangleAlert, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Job } from "@/api/types";
import { Tag } from "@/components/Tag";

const looks = {
  queued: { tone: "neutral", icon: Clock },
  retrying: { tone: "warning", icon: Clock },
  running: { tone: "accent", icon: LoaderCircle },
  stopping: { tone: "neutral", icon: LoaderCircle },
  succeeded: { tone: "good", icon: Check },
  partial: { tone: "warning", icon: TriangleAlert },
  failed: { tone: "danger", icon: X },
  cancelled: { tone: "neutral", icon: Ban },
} as const;

/** The API's state, told apart where a reader would act differently. */
function statusOf({ state, progress, cancel_requested, retry_at }: Job): keyof typeof looks {
  if (state === "succeeded" && progress.failed > 0) return "partial";
  if (state === "running" && cancel_requested) return "stopping";
  if (state === "queued" && retry_at) return "retrying";
  return state;
}

export function JobStatus({ job }: { job: Job }) {
  const { t } = useTranslation();
  const status = statusOf(job);
  return <Tag {...looks[status]}>{t(`job.states.${status}`)}</Tag>;
}

export function JobProgress({ job: { state, progress }, width }: { job: Job; width?: number }) {
  const { t } = useTranslation();
  const percent =
    progress.total > 0 ? (100 * progress.done) / progress.total : state === "succeeded" ? 100 : 0;
  return <Progress size="sm" w={width} value={percent} aria-label={t("job.progress")} />;
}

/** What a sweep found, such as "3 changed · 1 failed". */
export function useOutcome() {
  const { t } = useTranslation();
  return ({ state, progress }: Job) => {
    const parts = (["changed", "incomplete", "failed", "dropped"] as const)
      .filter((name) => progress[name] > 0)
      .map((name) => t(`job.outcome.${name}`, { count: progress[name] }));
    return parts.length === 0 && state === "succeeded"
      ? t("job.outcome.nothing")
      : parts.join(" · ");
  };
}
