import { Link } from "@tanstack/react-router";
import { HardDrive } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { usePagedList } from "@/api/paging";
import { sortingOf } from "@/components/DataTable";
import { Bytes, Money, RelativeTime } from "@/components/Figures";
import { ChoiceFilter, TextFilter } from "@/components/Filters";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { useFormat } from "@/format/format";
import { type Pile, useStorageSearch } from "./queries";
import { pileKinds } from "./search";

/** The end of a path is what tells piles apart. */
const pileName = ({ path }: Pile) => path.split("/").slice(-2).join("/");

export function Piles() {
  const { t } = useTranslation();
  const format = useFormat();
  const [search, update] = useStorageSearch();
  const { kind, q, state } = search;
  const sorting = sortingOf(search.sort ?? "bytes", search.order);
  const sort = sorting.sort === "name" ? "path" : sorting.sort;
  const query = { kind, q, state, sort, order: sorting.order } as const;
  const list = usePagedList(
    ["other-bytes", "piles", query],
    (page) => unwrap(api.GET("/other-bytes/piles", { params: { query: { ...query, ...page } } })),
    { limit: 15 },
  );
  const filtered = kind || q || state;

  return (
    <Panel
      flush
      title={t("piles.list")}
      note={kind && t(`piles.about.${kind}`)}
      actions={
        <>
          <TextFilter label={t("piles.filter")} value={q} onChange={(q) => update({ q }, true)} />
          <ChoiceFilter
            label={t("piles.kind")}
            any={t("piles.allKinds")}
            width={190}
            options={pileKinds.map((value) => ({ value, label: t(`piles.kinds.${value}`) }))}
            value={kind}
            onChange={(kind) => update({ kind })}
          />
          <ChoiceFilter
            label={t("column.state")}
            any={t("piles.present")}
            options={[{ value: "ended", label: t("piles.ended") }]}
            value={state}
            onChange={(state) => update({ state })}
          />
        </>
      }
    >
      <PagedTable
        label={t("piles.list")}
        list={list}
        rowKey={(pile) => pile.id}
        sorting={sorting}
        onSort={update}
        rowsOpen
        isSelected={(pile) => pile.id === search.pile}
        columns={[
          {
            header: t("piles.folder"),
            sort: "name",
            grow: true,
            cell: (pile) => (
              <>
                <Link
                  to="/storage"
                  search={{ ...search, pile: pile.id }}
                  resetScroll={false}
                  className="strong"
                  title={pile.path}
                >
                  {pileName(pile)}
                </Link>
                <span className="dimmed" style={{ marginLeft: 3, fontSize: "0.75rem" }}>
                  {" "}
                  {pile.shallow ? t("piles.shallow") : pile.name || pile.catalog}
                </span>
              </>
            ),
          },
          {
            header: t("piles.kind"),
            priority: "medium",
            cell: ({ kind, format }) =>
              [t(`piles.kinds.${kind}`), format].filter(Boolean).join(" · "),
          },
          {
            header: t("piles.newest"),
            sort: "newest",
            numeric: true,
            priority: "low",
            cell: (pile) => <RelativeTime value={pile.newest_at} />,
          },
          {
            header: t("column.files"),
            sort: "files",
            numeric: true,
            priority: "low",
            cell: (pile) => format.count(pile.files),
          },
          {
            header: t("column.size"),
            sort: "bytes",
            numeric: true,
            cell: (pile) => <Bytes value={pile.bytes} />,
          },
          {
            header: t("column.perMonth"),
            numeric: true,
            cell: (pile) => <Money value={pile.run_rate} />,
          },
        ]}
        empty={
          <Empty
            icon={HardDrive}
            title={filtered ? t("list.noMatch") : t("piles.none")}
            advice={filtered ? t("list.noMatchAdvice") : t("piles.noneAdvice")}
          />
        }
      />
    </Panel>
  );
}
