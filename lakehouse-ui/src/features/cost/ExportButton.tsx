import { Button } from "@mantine/core";
import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { CostRequest } from "@/api/costs";
import { saveFile } from "@/api/download";
import { addDays } from "@/format/days";

const formats = ["csv", "focus"] as const;
export type ExportFormat = (typeof formats)[number];

/** Fetched rather than linked to, so that a refusal is shown as an error and not saved as a file. */
export function useCsvExport(request: CostRequest) {
  return useMutation({
    mutationFn: async (format: ExportFormat) => {
      const csv = await unwrap(
        api.GET("/costs", { params: { query: { ...request, format } }, parseAs: "blob" }),
      );
      const name = `cost-by-${request.group_by}-${request.from}-to-${addDays(request.to, -1)}`;
      saveFile(csv, format === "focus" ? `${name}-focus.csv` : `${name}.csv`);
    },
  });
}

export function ExportButton({ csv }: { csv: UseMutationResult<void, Error, ExportFormat> }) {
  const { t } = useTranslation();
  return (
    <Button.Group>
      {formats.map((format) => (
        <Button
          key={format}
          variant="default"
          leftSection={format === "csv" && <Download size={13} />}
          title={format === "focus" ? t("statements.focusWhy") : undefined}
          loading={csv.isPending && csv.variables === format}
          onClick={() => csv.mutate(format)}
        >
          {format === "csv" ? t("cost.export") : t("statements.focus")}
        </Button>
      ))}
    </Button.Group>
  );
}
