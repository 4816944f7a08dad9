import { Select, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import type { TableRef } from "@/api/types";
import { tablePath } from "@/format/names";
import { ChangeDialog } from "./ChangeDialog";
import { WriterNameInput } from "./controls";

export function DeclareDialog({ table, onClose }: { table?: TableRef; onClose: () => void }) {
  const { t } = useTranslation();
  const [draft, setDraft] = useState({ table, name: "", from: "" });
  return (
    <ChangeDialog
      title={t("naming.declarations.add")}
      submitLabel={t("action.save")}
      draft={draft}
      send={(preview) =>
        unwrap(
          api.PUT("/tables/{id}/declared-writer", {
            params: { path: { id: draft.table?.id ?? 0 }, query: { preview } },
            body: { name: draft.name, from: draft.from || undefined },
          }),
        )
      }
      onClose={onClose}
      fields={(errors) => (
        <>
          {!table && (
            <TableInput value={draft.table} onChange={(table) => setDraft({ ...draft, table })} />
          )}
          <WriterNameInput
            label={t("naming.writerName")}
            description={t("naming.declarations.nameHelp")}
            required={!draft.from}
            data-autofocus={table ? true : undefined}
            value={draft.name}
            error={errors.name}
            onChange={(name) => setDraft({ ...draft, name })}
          />
          <TextInput
            type="date"
            label={t("period.firstDay")}
            description={t("naming.declarations.fromHelp")}
            value={draft.from}
            error={errors.from}
            onChange={(event) => setDraft({ ...draft, from: event.currentTarget.value })}
          />
        </>
      )}
    >
      <span className="dimmed">{t("naming.declarations.note")}</span>
    </ChangeDialog>
  );
}

function TableInput({ value, onChange }: { value?: TableRef; onChange: (to?: TableRef) => void }) {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const [q] = useDebouncedValue(typed, 150);
  const found = useQuery({
    queryKey: ["tables", "choices", q],
    queryFn: () => unwrap(api.GET("/tables", { params: { query: { q, limit: 30 } } })),
    placeholderData: keepPreviousData,
  });
  const others = (found.data?.items ?? []).filter(({ id }) => id !== value?.id);
  const tables: TableRef[] = value ? [value, ...others] : others;
  return (
    <Select
      label={t("column.table")}
      required
      withAsterisk={false}
      data-autofocus
      searchable
      maxLength={200}
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      nothingFoundMessage={found.data ? t("list.noMatch") : t("state.loading")}
      data={tables.map((table) => ({ value: String(table.id), label: tablePath(table) }))}
      value={value ? String(value.id) : null}
      onChange={(chosen) => onChange(tables.find(({ id }) => String(id) === chosen))}
    />
  );
}
