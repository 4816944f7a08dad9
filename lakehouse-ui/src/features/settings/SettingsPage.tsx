import { Tabs } from "@mantine/core";
import { getRouteApi } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { oneOf } from "@/app/searchParams";
import { Page } from "@/components/Page";
import { Panel } from "@/components/Panel";
import { CatalogSettings } from "@/features/catalogs/CatalogSettings";
import { BillingForm } from "./BillingForm";
import { PasswordForm } from "./PasswordForm";

const route = getRouteApi("/shell/settings");
const tabs = ["catalogs", "billing", "account"] as const;

export function SettingsPage() {
  const { t } = useTranslation();
  const { tab = "catalogs" } = route.useSearch();
  const navigate = route.useNavigate();
  return (
    <Page title={t("nav.settings")}>
      <Tabs
        value={tab}
        keepMounted={false}
        onChange={(chosen) => navigate({ search: { tab: oneOf(chosen, tabs) } })}
      >
        <Tabs.List mb={12} aria-label={t("nav.settings")}>
          {tabs.map((name) => (
            <Tabs.Tab key={name} value={name} px={12}>
              {t(`settings.tabs.${name}`)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value="catalogs">
          <CatalogSettings />
        </Tabs.Panel>
        <Tabs.Panel value="billing" maw={640}>
          <Panel title={t("billing.title")} note={t("billing.note")}>
            <BillingForm submitLabel={t("action.save")} />
          </Panel>
        </Tabs.Panel>
        <Tabs.Panel value="account" maw={440}>
          <Panel title={t("account.changePassword")} note={t("account.note")}>
            <PasswordForm />
          </Panel>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
