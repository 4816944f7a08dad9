import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { CostRequest } from "@/api/costs";
import { addDays } from "@/format/days";

/** Fetched rather than linked to, so that a refusal is shown as an error and not saved as a file. */
export function useCsvExport(request: CostRequest) {
  return useMutation({
    mutationFn: async () => {
      const csv = await unwrap(
        api.GET("/costs", { params: { query: { ...request, format: "csv" } }, parseAs: "blob" }),
      );
      const link = document.createElement("a");
      link.href = URL.createObjectURL(csv);
      link.download = `cost-by-${request.group_by}-${request.from}-to-${addDays(request.to, -1)}.csv`;
      link.click();
      // Safari reads the address after click() has returned.
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
  });
}

export function ExportButton({ csv }: { csv: ReturnType<typeof useCsvExport> }) {
  const { t } = useTranslation();
  return (
    <Button
      variant="default"
      leftSection={<Download size={13} />}
      loading={csv.isPending}
      onClick={() => csv.mutate()}
    >
      {t("cost.export")}
    </Button>
  );
}
