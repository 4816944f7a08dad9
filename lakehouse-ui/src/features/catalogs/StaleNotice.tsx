import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { catalogsQuery } from "@/api/catalogs";
import type { Catalog } from "@/api/types";
import { ButtonLink } from "@/components/ButtonLink";
import { Notice } from "@/components/Notice";
import { useFormat } from "@/format/format";

/** Why a catalog's figures are out of date, or nothing if they are not. */
export function whyStale({ problem, stale, last_job }: Catalog): string | undefined {
  return problem || stale?.reason || (last_job?.state === "failed" && last_job.error) || undefined;
}

export function StaleNotice({ catalog, onItsPage }: { catalog: Catalog; onItsPage?: boolean }) {
  const { t } = useTranslation();
  const format = useFormat();
  const { name, stale } = catalog;
  const reason = whyStale(catalog);
  if (!reason) return null;
  return (
    <Notice
      tone="danger"
      title={
        stale
          ? t("catalog.staleSince", { name, time: format.minute(stale.since) })
          : t("overview.catalogFailing", { name })
      }
      action={
        onItsPage ? (
          <ButtonLink variant="default" to="/jobs" search={{ catalog: name }}>
            {t("table.seeSweeps")}
          </ButtonLink>
        ) : (
          <ButtonLink variant="default" to="/settings/catalog" search={{ name }}>
            {t("overview.checkCatalog")}
          </ButtonLink>
        )
      }
    >
      <div>{reason}</div>
      <div className="dimmed">{t("catalog.staleKept")}</div>
    </Notice>
  );
}

/** A notice for each stale catalog, or for the one that a screen is about. Many share one. */
export function StaleNotices({ only }: { only?: string }) {
  const { t } = useTranslation();
  const { data: catalogs = [] } = useQuery(catalogsQuery);
  const stale = catalogs.filter(whyStale).filter(({ name }) => only === undefined || name === only);
  if (stale.length <= 2) {
    return stale.map((catalog) => <StaleNotice key={catalog.name} catalog={catalog} />);
  }
  return (
    <Notice tone="danger" title={t("catalog.staleMany", { total: stale.length })}>
      <ul>
        {stale.map((catalog) => (
          <li key={catalog.name}>
            <Link to="/settings/catalog" search={{ name: catalog.name }}>
              {catalog.name}
            </Link>
            : {whyStale(catalog)}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
