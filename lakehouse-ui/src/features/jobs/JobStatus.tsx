import { Progress } from "@mantine/core";
import { Ban, Check, Clock, LoaderCircle, TriangleAlert, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Job } from "@/api/types";
import { Tag } from "@/components/Tag";
import { useFormat } from "@/format/format";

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

export function useJobName() {
  const { t } = useTranslation();
  return ({ id, kind }: Job) =>
    kind === "sweep" ? t("job.name", { id }) : t("scan.job.name", { id });
}

/** What a job found, such as "3 changed · 1 failed". */
export function useOutcome() {
  const { t } = useTranslation();
  const format = useFormat();
  return ({ kind, state, progress }: Job) => {
    if (kind !== "sweep") {
      const { changed, flagged, failed, listed_files, listed_bytes = 0 } = progress;
      return [
        changed > 0 && kind === "scan" && t("scan.job.scanned", { count: changed }),
        flagged && t("scan.job.flagged", { count: flagged }),
        failed > 0 && t("job.outcome.failed", { count: failed }),
        listed_files &&
          t("scan.job.listed", { count: listed_files, size: format.bytes(listed_bytes) }),
      ]
        .filter(Boolean)
        .join(" · ");
    }
    const parts = (["changed", "incomplete", "failed", "dropped"] as const)
      .filter((name) => progress[name] > 0)
      .map((name) => t(`job.outcome.${name}`, { count: progress[name] }));
    return parts.length === 0 && state === "succeeded"
      ? t("job.outcome.nothing")
      : parts.join(" · ");
  };
}
