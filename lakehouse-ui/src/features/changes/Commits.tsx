import { useTranslation } from "react-i18next";
import { DataTable } from "@/components/DataTable";
import { Bytes, ClockTime } from "@/components/Figures";
import { WriterLink } from "@/components/Links";
import { Panel } from "@/components/Panel";
import { Tag } from "@/components/Tag";
import { CommitLink } from "@/features/table/CommitLink";
import { operationLabel } from "@/features/table/operations";
import { useFormat } from "@/format/format";
import type { CauseCommit, CostCause } from "./queries";

function CommitLine({ commit }: { commit: CauseCommit }) {
  const { t } = useTranslation();
  return (
    <>
      <CommitLink id={commit.snapshot_id}>
        <span className="link">
          <ClockTime value={commit.committed_at} />
        </span>
      </CommitLink>{" "}
      {operationLabel(commit.operation, t)}
    </>
  );
}

export function RunCommits({ run }: { run: NonNullable<CostCause["run"]> }) {
  const { t } = useTranslation();
  const format = useFormat();
  if (run.special) {
    return <Tag why={t(`changes.runWhy.${run.special}`)}>{t(`changes.run.${run.special}`)}</Tag>;
  }
  const more = run.commits - run.largest.length;
  return (
    <>
      {run.largest.map((commit) => (
        <div key={commit.snapshot_id} style={{ overflow: "hidden", textOverflow: "ellipsis" }}>
          <CommitLine commit={commit} />{" "}
          {commit.added_bytes > 0 && (
            <span className="dimmed figure">+{format.bytes(commit.added_bytes)}</span>
          )}
        </div>
      ))}
      {more > 0 && <div className="dimmed">{t("changes.moreCommits", { count: more })}</div>}
    </>
  );
}

/** Bytes are charged to whoever wrote them, so the commits that displaced them are listed apart. */
export function Removals({ commits }: { commits: CauseCommit[] }) {
  const { t } = useTranslation();
  if (commits.length === 0) return null;
  return (
    <Panel flush title={t("changes.removals")} note={t("changes.removalsNote")}>
      <DataTable
        label={t("changes.removals")}
        rows={commits}
        rowKey={(commit) => commit.snapshot_id}
        rowsOpen
        columns={[
          {
            header: t("commit.title"),
            grow: true,
            cell: (commit) => <CommitLine commit={commit} />,
          },
          {
            header: t("column.writer"),
            grow: true,
            priority: "medium",
            cell: (commit) => <WriterLink writer={commit.writer} />,
          },
          {
            header: t("column.added"),
            numeric: true,
            priority: "medium",
            cell: (commit) => <Bytes value={commit.added_bytes} />,
          },
          {
            header: t("column.removed"),
            numeric: true,
            cell: (commit) => <Bytes value={commit.removed_bytes} />,
          },
        ]}
      />
    </Panel>
  );
}
