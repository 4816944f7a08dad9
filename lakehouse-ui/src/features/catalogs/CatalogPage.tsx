import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { catalogsQuery } from "@/api/catalogs";
import { ButtonLink } from "@/components/ButtonLink";
import { Page } from "@/components/Page";
import { Empty, Loaded } from "@/components/States";
import { CatalogForm } from "./CatalogForm";

const route = getRouteApi("/shell/settings/catalog");

export function CatalogPage() {
  const { t } = useTranslation();
  const { name } = route.useSearch();
  const navigate = route.useNavigate();
  const catalogs = useQuery(catalogsQuery);
  const back = (
    <ButtonLink variant="subtle" color="gray" to="/settings" activeOptions={{ exact: true }}>
      {t("action.back")}
    </ButtonLink>
  );
  return (
    <Page
      narrow
      title={name ?? t("catalog.add")}
      trail={
        <Link to="/settings" activeOptions={{ exact: true }}>
          {t("nav.settings")}
        </Link>
      }
    >
      <Loaded query={catalogs} height={400}>
        {(all) => {
          const saved = all.find((catalog) => catalog.name === name);
          if (name && !saved)
            return (
              <Empty
                title={t("catalog.missing", { name })}
                advice={t("catalog.missingAdvice")}
                action={back}
              />
            );
          return (
            <CatalogForm
              key={name}
              saved={saved}
              cancel={back}
              onSaved={() => navigate({ to: "/settings" })}
            />
          );
        }}
      </Loaded>
    </Page>
  );
}
