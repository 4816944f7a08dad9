import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { Failure } from "@/components/States";
import { useFormat } from "@/format/format";
import type { PriceBook } from "./queries";

export function DeleteBook({ book: { id, name, bytes, run_rate } }: { book: PriceBook }) {
  const { t } = useTranslation();
  const format = useFormat();
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  const [opened, { open, close }] = useDisclosure();
  const remove = useMutation({
    mutationFn: () => unwrap(api.DELETE("/price-books/{id}", { params: { path: { id } } })),
    onSuccess: async () => {
      await navigate({ to: "/prices" });
      await queryClient.invalidateQueries();
    },
  });
  return (
    <>
      <Button variant="default" onClick={open}>
        {t("price.delete.open")}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={t("price.delete.title", { name })}
        closeButtonProps={{ "aria-label": t("action.close") }}
      >
        <Stack gap={12}>
          <Text>
            {t("price.delete.effect", {
              size: format.bytes(bytes),
              amount: format.money(run_rate),
            })}
          </Text>
          <Text c="dimmed">{t("price.delete.instead")}</Text>
          {remove.error && <Failure error={remove.error} />}
          <Group justify="end" gap={8}>
            <Button variant="default" data-autofocus onClick={close}>
              {t("action.cancel")}
            </Button>
            <Button color="red.9" loading={remove.isPending} onClick={() => remove.mutate()}>
              {t("price.delete.confirm")}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
