import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { CopyIcon } from "@/components/Facts";
import { None } from "@/components/Figures";
import { TextFilter } from "@/components/Filters";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { Tag } from "@/components/Tag";

interface OtherTablesProps {
  catalog: string;
  q?: string;
  onChange: (q?: string) => void;
}

export function OtherTables({ catalog, q, onChange }: OtherTablesProps) {
  const { t } = useTranslation();
  const list = usePagedList(["other-tables", catalog, q], (page) =>
    unwrap(api.GET("/other-tables", { params: { query: { catalog, q, ...page } } })),
  );
  const title = t("others.title");
  return (
    <Panel
      flush
      title={title}
      note={t("others.note")}
      actions={<TextFilter label={t("tables.filter")} value={q} onChange={onChange} />}
    >
      <PagedTable
        label={title}
        list={list}
        rowKey={({ namespace, name }) => JSON.stringify([namespace, name])}
        empty={
          q ? (
            <Empty title={t("list.noMatch")} advice={t("list.noMatchAdvice")} />
          ) : (
            <Empty title={t("others.none")} advice={t("others.noneAdvice")} />
          )
        }
        columns={[
          {
            header: t("column.table"),
            cell: ({ namespace, name }) => (
              <div className="wrap" style={{ minWidth: 180 }}>
                <span className="strong">{name}</span>{" "}
                <span className="dimmed">{namespace.join(".")}</span>
              </div>
            ),
          },
          { header: t("column.format"), cell: ({ format }) => <Tag>{format}</Tag> },
          {
            header: t("table.location"),
            grow: true,
            cell: ({ location }) =>
              location ? <code title={location}>{location}</code> : <None />,
          },
          {
            header: t("column.actions"),
            hideHeader: true,
            cell: ({ location }) => location && <CopyIcon value={location} />,
          },
        ]}
      />
    </Panel>
  );
}
