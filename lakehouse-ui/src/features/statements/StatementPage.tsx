import { Button, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { Printer } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { Page } from "@/components/Page";
import { Failure, Loaded } from "@/components/States";
import { ExportButton } from "@/features/cost/ExportButton";
import { DoubtsPanel } from "./Certainty";
import { useStatementExport } from "./export";
import { afresh } from "./queries";
import classes from "./Statement.module.css";
import { StatementSheet } from "./StatementSheet";
import { readMonth, type StatementSearch } from "./search";
import { useWording } from "./wording";

const route = getRouteApi("/shell/statements/$month/$teamId");

/** About fifteen sheets of paper. */
const limit = 500;

export function StatementPage() {
  const { t } = useTranslation();
  const words = useWording();
  const { month, teamId } = route.useParams();
  const { doubt, cursor } = route.useSearch();
  const update = useSearchUpdate<StatementSearch>();
  const query = useQuery({
    queryKey: ["statements", month, "team", teamId, cursor],
    queryFn: () =>
      unwrap(
        api.GET("/statements/{month}/teams/{team}", {
          params: { path: { month, team: teamId }, query: { limit, cursor } },
        }),
      ),
    ...afresh,
  });
  const file = useStatementExport(month, teamId);
  const next = query.data?.lines.next_cursor;
  const pager = (cursor || next) && (
    <Group justify="end" gap={8} className={classes.pager}>
      <Button variant="default" disabled={!cursor} onClick={() => update({ cursor: undefined })}>
        {t("statements.firstLines")}
      </Button>
      <Button variant="default" disabled={!next} onClick={() => update({ cursor: next ?? cursor })}>
        {t("statements.nextLines")}
      </Button>
    </Group>
  );
  return (
    <div className={classes.page}>
      <Page
        narrow
        title={
          query.data
            ? `${words.team(teamId, query.data.team)} · ${words.month(month)}`
            : t("nav.statements")
        }
        trail={
          <Link to="/statements" search={{ month: readMonth(month) }}>
            {t("nav.statements")}
          </Link>
        }
        actions={
          query.data && (
            <>
              <ExportButton csv={file} />
              <Button leftSection={<Printer size={13} />} onClick={() => print()}>
                {t("statements.print")}
              </Button>
            </>
          )
        }
      >
        {file.error && <Failure error={file.error} />}
        <Loaded query={query} height={520}>
          {(statement) => <StatementSheet statement={statement} pager={pager} />}
        </Loaded>
        <DoubtsPanel month={month} team={teamId} kind={doubt} />
      </Page>
    </div>
  );
}
