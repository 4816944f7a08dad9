import { Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fetchAll } from "@/api/paging";
import type { ViewDetail, ViewVersion } from "@/api/types";
import { Copyable, Fact, Facts } from "@/components/Facts";
import { RelativeTime } from "@/components/Figures";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import classes from "@/components/Versions.module.css";
import { StaleNotices } from "@/features/catalogs/StaleNotice";
import { ViewColumns } from "./ViewColumns";
import { ViewSql } from "./ViewSql";
import { useFormatName, ViewTags } from "./ViewTags";

const route = getRouteApi("/shell/views/$viewId");

async function fetchView(id: number) {
  const path = { id };
  const [view, versions] = await Promise.all([
    unwrap(api.GET("/views/{id}", { params: { path } })),
    fetchAll((query) => unwrap(api.GET("/views/{id}/versions", { params: { path, query } }))),
  ]);
  return { view, versions };
}

export function ViewPage() {
  const { t } = useTranslation();
  const { viewId } = route.useParams();
  const formatName = useFormatName();
  const query = useQuery({ queryKey: ["view", viewId], queryFn: () => fetchView(viewId) });
  const view = query.data?.view;
  return (
    <Page
      title={view?.name ?? t("views.view")}
      trail={
        <>
          <Link to="/views">{t("nav.views")}</Link>
          {view &&
            [view.catalog, ...view.namespace].map((level, depth) => {
              const namespace = depth > 0 ? view.namespace.slice(0, depth) : undefined;
              return (
                <Link
                  key={namespace?.length ?? 0}
                  to="/views"
                  search={{ catalog: view.catalog, namespace }}
                >
                  {level}
                </Link>
              );
            })}
        </>
      }
      tags={
        view && (
          <>
            <Tag>{formatName(view)}</Tag>
            <ViewTags view={view} />
          </>
        )
      }
    >
      <Loaded query={query} height={400}>
        {(loaded) => <Details {...loaded} />}
      </Loaded>
    </Page>
  );
}

function Details({ view, versions }: { view: ViewDetail; versions: ViewVersion[] }) {
  const { t } = useTranslation();
  const search = route.useSearch();
  const numbered = (wanted?: number) => versions.find(({ number }) => number === wanted);
  const shown = numbered(search.version) ?? view.current ?? versions[0];
  const against = search.against === shown?.number ? undefined : numbered(search.against);
  return (
    <>
      {view.properties.comment && <Text className="wrap">{view.properties.comment}</Text>}
      {view.problem ? (
        <Notice tone="danger" title={shown ? t("views.stale") : t("views.neverRead")}>
          {view.problem}
        </Notice>
      ) : (
        view.state === "active" && <StaleNotices only={view.catalog} />
      )}
      {shown && (
        <div className={classes.layout}>
          <Stack gap={12}>
            <ViewSql
              version={shown}
              against={against}
              versions={versions}
              dialect={search.dialect}
            />
            {shown.columns.length > 0 && <ViewColumns version={shown} against={against} />}
            <About view={view} />
          </Stack>
          <Panel flush title={t("views.history")}>
            {versions.map((version, place) => (
              <VersionLink
                key={version.number}
                version={version}
                before={versions[place + 1]}
                selected={version.number === shown.number}
              />
            ))}
          </Panel>
        </div>
      )}
    </>
  );
}

interface VersionLinkProps {
  version: ViewVersion;
  before?: ViewVersion;
  selected: boolean;
}

/** Opens a version with what it changed. */
function VersionLink({ version, before, selected }: VersionLinkProps) {
  const { t } = useTranslation();
  const { number, current, expired, estimated, created_at, engine, engine_version, author } =
    version;
  const origin = [`${engine} ${engine_version}`.trim(), author, estimated && t("views.firstSeen")];
  return (
    <Link
      from="/views/$viewId"
      search={({ dialect }) => ({ dialect, version: number, against: before?.number })}
      resetScroll={false}
      className={classes.version}
      data-selected={selected || undefined}
    >
      <Group gap={6}>
        <span className="strong">{t("views.version", { number })}</span>
        {current && <Tag tone="good">{t("commit.current")}</Tag>}
        {expired && <Tag>{t("views.expired")}</Tag>}
        <Text span size="xs" c="dimmed" ml="auto">
          <RelativeTime value={created_at} />
        </Text>
      </Group>
      <Text size="xs" c="dimmed">
        {origin.filter(Boolean).join(" · ")}
      </Text>
    </Link>
  );
}

function About({ view: { metadata_location, uuid, properties } }: { view: ViewDetail }) {
  const { t } = useTranslation();
  if (!metadata_location) return <Text c="dimmed">{t("views.nativeNote")}</Text>;
  return (
    <Panel title={t("views.about")}>
      <Facts>
        <Fact label={t("table.metadataFile")}>
          <Copyable value={metadata_location} />
        </Fact>
        {uuid && (
          <Fact label={t("table.uuid")}>
            <Copyable value={uuid} />
          </Fact>
        )}
        {Object.entries(properties)
          .filter(([key]) => key !== "comment")
          .map(([key, value]) => (
            <Fact key={key} label={<code>{key}</code>}>
              <code>{value}</code>
            </Fact>
          ))}
      </Facts>
    </Panel>
  );
}
