import { useTranslation } from "react-i18next";
import type { CostPoint } from "@/api/types";
import { type Quality, qualitiesOf } from "./chart/series";
import { Tag } from "./Tag";

export function QualityTag({ quality }: { quality: Quality }) {
  const { t } = useTranslation();
  return (
    <Tag tone={quality === "incomplete" ? "warning" : "neutral"} why={t(`quality.why.${quality}`)}>
      {t(`quality.name.${quality}`)}
    </Tag>
  );
}

/** Why a figure summed from these points is not exact. */
export function QualityTags({ points, except }: { points: CostPoint[]; except?: Quality }) {
  return qualitiesOf(points)
    .filter((quality) => quality !== except)
    .map((quality) => <QualityTag key={quality} quality={quality} />);
}
