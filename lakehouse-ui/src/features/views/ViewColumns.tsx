import { useTranslation } from "react-i18next";
import type { ViewVersion } from "@/api/types";
import { Panel } from "@/components/Panel";
import { ColumnTable } from "@/features/table/SchemaColumns";
import { diffColumns } from "./changes";

export function ViewColumns({ version, against }: { version: ViewVersion; against?: ViewVersion }) {
  const { t } = useTranslation();
  const title = t("views.columns");
  const diffs = diffColumns((against ?? version).columns, version.columns);
  return (
    <Panel flush title={title}>
      <ColumnTable label={title} diffs={diffs} nameOf={({ name }) => name} withoutIds />
    </Panel>
  );
}
