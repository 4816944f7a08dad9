import { useTranslation } from "react-i18next";
import { useFormat } from "@/format/format";
import { Bytes } from "./Figures";
import { Hint } from "./Hint";

interface OrphansProps {
  /** Null until storage has been listed, which is not the same as none. */
  scanned: number | null;
  estimated: number;
}

export function Orphans({ scanned, estimated }: OrphansProps) {
  const { t } = useTranslation();
  const format = useFormat();
  if (scanned !== null) return <Bytes value={scanned} />;
  return (
    <span className="dimmed">
      {estimated > 0
        ? t("class.notScannedEstimate", { size: format.bytes(estimated) })
        : t("class.notScanned")}
      <Hint text={t("class.notScannedWhy")} />
    </span>
  );
}
