import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { ButtonLink } from "@/components/ButtonLink";
import type { ViewsSearch } from "./search";

/** Leads to the views that match another list's filters, if there are any. */
export function ViewsLink({ search }: { search: ViewsSearch }) {
  const { t } = useTranslation();
  const { data } = useQuery({
    queryKey: ["views", "count", search],
    queryFn: () => unwrap(api.GET("/views", { params: { query: { ...search, limit: 1 } } })),
    placeholderData: keepPreviousData,
  });
  if (!data?.total) return null;
  return (
    <ButtonLink
      variant="default"
      leftSection={<ScrollText size={13} />}
      to="/views"
      search={search}
    >
      {t("views.count", { count: data.total })}
    </ButtonLink>
  );
}
