import { useTranslation } from "react-i18next";
import type { CostPoint } from "@/api/types";
import { type Quality, qualitiesOf } from "./chart/series";
import { Tag } from "./Tag";

/** Why a figure summed from these points is not exact. */
export function QualityTags({ points, except }: { points: CostPoint[]; except?: Quality }) {
  const { t } = useTranslation();
  return qualitiesOf(points)
    .filter((quality) => quality !== except)
    .map((quality) => (
      <Tag
        key={quality}
        tone={quality === "incomplete" ? "warning" : "neutral"}
        why={t(`quality.why.${quality}`)}
      >
        {t(`quality.name.${quality}`)}
      </Tag>
    ));
}
