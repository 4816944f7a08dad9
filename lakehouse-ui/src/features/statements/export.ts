import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { saveFile } from "@/api/download";
import type { ExportFormat } from "@/features/cost/ExportButton";

export function useStatementExport(month: string, team?: number) {
  return useMutation({
    mutationFn: async (format: ExportFormat) => {
      const call = api.GET("/statements/{month}/export", {
        params: { path: { month }, query: { format, team } },
        parseAs: "blob",
      });
      const content = await unwrap(call);
      // The server's name says whether the file is a draft.
      const disposition = (await call).response.headers.get("Content-Disposition");
      saveFile(content, /filename="(.+)"/.exec(disposition ?? "")?.[1] ?? `${month}.csv`);
    },
  });
}
