import { Box, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { ImportPreview } from "@/api/types";
import { DataTable } from "./DataTable";
import { None } from "./Figures";
import { Notice } from "./Notice";
import { Tag } from "./Tag";

interface ImportFindingsProps {
  preview: ImportPreview;
  headers?: Record<string, string>;
}

/** A file's errors by row or, if it has none, what it would change. */
export function ImportFindings({ preview, headers }: ImportFindingsProps) {
  const { t } = useTranslation();
  const { added, changed, unchanged, error_count, errors, rows, ignored_columns } = preview;
  const rowNumber = {
    header: t("import.row"),
    numeric: true,
    cell: ({ row }: { row: number }) => row,
  };
  return (
    <>
      {error_count > 0 ? (
        <Notice tone="danger" title={t("import.errors", { count: error_count })}>
          {t("import.errorsAdvice")}
        </Notice>
      ) : (
        <Notice
          tone={rows.length > 0 ? "accent" : "neutral"}
          title={rows.length > 0 ? t("import.ready") : t("import.nothing")}
        >
          {t("import.counts", { added, changed, unchanged })}
        </Notice>
      )}
      {preview.warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={warning} />
      ))}
      {ignored_columns.length > 0 && (
        <Notice
          tone="warning"
          title={t("import.ignored", { columns: ignored_columns.join(", ") })}
        />
      )}
      {error_count > 0 && (
        <Listing shown={errors.length} total={error_count}>
          <DataTable
            label={t("import.problem")}
            rows={errors}
            rowKey={({ row, column, message }) => `${row} ${column} ${message}`}
            columns={[
              rowNumber,
              { header: t("column.column"), cell: ({ column }) => <code>{column}</code> },
              {
                header: t("import.problem"),
                grow: true,
                cell: ({ message }) => <div className="wrap">{message}</div>,
              },
            ]}
          />
        </Listing>
      )}
      {error_count === 0 && rows.length > 0 && (
        <Listing shown={rows.length} total={added + changed}>
          <DataTable
            label={t("import.ready")}
            rows={rows}
            rowKey={({ row }) => row}
            columns={[
              rowNumber,
              ...preview.columns.map((column, place) => ({
                header: headers?.[column] ?? column,
                cell: ({ cells }: { cells: string[] }) => cells[place] || <None />,
              })),
              {
                header: t("column.change"),
                cell: ({ outcome }) => (
                  <Tag tone={outcome === "added" ? "good" : "warning"}>
                    {t(`import.outcomes.${outcome}`)}
                  </Tag>
                ),
              },
            ]}
          />
        </Listing>
      )}
    </>
  );
}

function Listing(props: { shown: number; total: number; children: ReactNode }) {
  const { shown, total, children } = props;
  const { t } = useTranslation();
  return (
    <>
      <Box mah="42vh" bd="1px solid var(--border)" bdrs="sm" style={{ overflowY: "auto" }}>
        {children}
      </Box>
      {total > shown && (
        <Text size="xs" c="dimmed">
          {t("list.range", { first: 1, last: shown, total })}
        </Text>
      )}
    </>
  );
}
