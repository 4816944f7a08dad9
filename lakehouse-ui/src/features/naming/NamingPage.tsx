import { Tabs, Text } from "@mantine/core";
import { getRouteApi, Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { oneOf } from "@/app/searchParams";
import { useSearchUpdate } from "@/app/useSearchUpdate";
import { Page } from "@/components/Page";
import { Declarations } from "./Declarations";
import { Mappings } from "./Mappings";
import { Merges } from "./Merges";
import { Rules } from "./Rules";
import { type NamingSearch, namingTabs } from "./search";

const route = getRouteApi("/shell/writers/naming");

export function NamingPage() {
  const { t } = useTranslation();
  const { tab = "rules", q } = route.useSearch();
  const update = useSearchUpdate<NamingSearch>();
  const views = {
    rules: <Rules />,
    mappings: <Mappings q={q} onFilter={(q) => update({ q }, true)} />,
    declarations: <Declarations />,
    merges: <Merges />,
  };
  return (
    <Page title={t("naming.title")} trail={<Link to="/writers">{t("nav.writers")}</Link>}>
      <Text c="dimmed" mt={-6} maw={900}>
        {t("naming.about")}
      </Text>
      <Tabs value={tab} onChange={(tab) => update({ tab: oneOf(tab, namingTabs), q: undefined })}>
        <Tabs.List aria-label={t("naming.title")}>
          {namingTabs.map((name) => (
            <Tabs.Tab key={name} value={name} px={{ base: 5, xs: 12 }}>
              {t(`naming.tabs.${name}`)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {namingTabs.map((name) => (
          <Tabs.Panel key={name} value={name} pt={12}>
            {name === tab && views[name]}
          </Tabs.Panel>
        ))}
      </Tabs>
    </Page>
  );
}
