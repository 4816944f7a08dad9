import { useNavigate } from "@tanstack/react-router";
import { Merge, Undo2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { ChangeDialog } from "./ChangeDialog";
import { RowAction } from "./controls";
import type { WriterMerge } from "./types";

/** All merges, or on a writer's page its own, if it has any. */
export function Merges({ writer }: { writer?: number }) {
  const { t } = useTranslation();
  const list = usePagedList(["naming", "merges", writer], (page) =>
    unwrap(api.GET("/naming/merges", { params: { query: { writer, ...page } } })),
  );
  const navigate = useNavigate();
  const [undoing, setUndoing] = useState<WriterMerge>();
  const undo = (merge: WriterMerge) => t("naming.merges.undoOf", { name: merge.writer.name });
  if (writer !== undefined && !list.query.data?.total) return null;
  return (
    <Panel flush title={t("naming.tabs.merges")} note={t("naming.merges.note")}>
      <PagedTable
        label={t("naming.tabs.merges")}
        list={list}
        rowKey={(merge) => merge.writer.id}
        columns={[
          { header: t("column.writer"), grow: true, cell: (merge) => merge.writer.name },
          { header: t("naming.merges.into"), grow: true, cell: (merge) => merge.into.name },
          {
            header: t("column.actions"),
            hideHeader: true,
            cell: (merge) => (
              <RowAction icon={Undo2} label={undo(merge)} onClick={() => setUndoing(merge)} />
            ),
          },
        ]}
        empty={
          <Empty
            icon={Merge}
            title={t("naming.merges.none")}
            advice={t("naming.merges.noneAdvice")}
          />
        }
      />
      {undoing && (
        <ChangeDialog
          title={undo(undoing)}
          submitLabel={t("naming.merges.undo")}
          send={(preview) =>
            unwrap(
              api.DELETE("/writers/{id}/merge", {
                params: { path: { id: undoing.writer.id }, query: { preview } },
              }),
            )
          }
          onClose={() => setUndoing(undefined)}
          onDone={async () => {
            // The writer of this page may have been nothing but the new name.
            if (writer !== undefined)
              await navigate({ to: "/writers/$writerId", params: { writerId: undoing.writer.id } });
          }}
        />
      )}
    </Panel>
  );
}
