import { History } from "lucide-react";
import { useTranslation } from "react-i18next";
import { ButtonLink } from "@/components/ButtonLink";
import type { RetentionSearch } from "./search";

export function RetentionLink({ search }: { search?: RetentionSearch }) {
  const { t } = useTranslation();
  return (
    <ButtonLink
      variant="default"
      leftSection={<History size={13} />}
      to="/retention"
      search={search}
    >
      {t("retention.title")}
    </ButtonLink>
  );
}
