import { Checkbox, Group, Text, TextInput } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, unwrap } from "@/api/client";
import { fieldErrors } from "@/api/errors";
import { usePagedList } from "@/api/paging";
import { Fact, Facts } from "@/components/Facts";
import { None } from "@/components/Figures";
import { FormDialog } from "@/components/FormDialog";
import { PagedTable } from "@/components/PagedTable";
import { Panel } from "@/components/Panel";
import { Empty } from "@/components/States";
import { RowButton } from "./Adjustments";
import { type Month, type Reconciliation, useStatementChange } from "./queries";
import { Amount, useWording } from "./wording";

export function Invoices({ month }: { month: Month }) {
  const { t } = useTranslation();
  const words = useWording();
  const list = usePagedList(["statements", month.month, "invoices", month.fingerprint], (query) =>
    unwrap(
      api.GET("/statements/{month}/invoices", { params: { path: { month: month.month }, query } }),
    ),
  );
  const [editing, setEditing] = useState<Reconciliation>();
  const [deleting, setDeleting] = useState<Reconciliation>();
  const ended = month.state !== "accruing";
  const orNone = (amount?: string) => (amount ? <Amount value={amount} /> : <None />);
  const actionsOf = (store: Reconciliation) =>
    ended && (
      <Group gap={6} justify="end" wrap="nowrap">
        <RowButton onClick={() => setEditing(store)}>
          {store.invoice ? t("action.edit") : t("statements.invoice.enter")}
        </RowButton>
        {store.invoice && (
          <RowButton onClick={() => setDeleting(store)}>{t("statements.delete")}</RowButton>
        )}
      </Group>
    );
  return (
    <Panel
      flush
      title={t("statements.invoice.list")}
      note={ended ? t("statements.invoice.note") : t("statements.invoice.notEnded")}
    >
      <PagedTable
        list={list}
        label={t("statements.invoice.list")}
        rowKey={(store) => store.store_id}
        empty={<Empty title={t("statements.nothingStored")} />}
        columns={[
          {
            header: t("statements.store"),
            grow: true,
            cell: (store) => (
              <div className="wrap">
                <span className="strong">{words.store(store.store_id, store.store)}</span>{" "}
                <span className="dimmed">{store.invoice?.reference}</span>
                <Sharing store={store} />
              </div>
            ),
          },
          {
            header: t("statements.invoice.amount"),
            numeric: true,
            cell: (store) => orNone(store.invoice?.amount),
          },
          {
            header: t("statements.invoice.iceberg"),
            numeric: true,
            priority: "medium",
            cell: (store) => <Amount value={store.iceberg} />,
          },
          {
            header: t("statements.invoice.other"),
            hint: t("statements.invoice.otherWhy"),
            numeric: true,
            priority: "medium",
            cell: (store) => <Amount value={store.other} />,
          },
          {
            header: t("statements.invoice.remainder"),
            hint: t("statements.invoice.remainderWhy"),
            numeric: true,
            cell: (store) => <span className="strong">{orNone(store.invoice?.remainder)}</span>,
          },
          { header: t("column.actions"), hideHeader: true, numeric: true, cell: actionsOf },
        ]}
      />
      {editing && (
        <EditInvoice month={month} store={editing} onClose={() => setEditing(undefined)} />
      )}
      {deleting && (
        <DeleteInvoice month={month} store={deleting} onClose={() => setDeleting(undefined)} />
      )}
    </Panel>
  );
}

function Sharing({ store: { invoice, billed, due, due_in } }: { store: Reconciliation }) {
  const { t } = useTranslation();
  const words = useWording();
  return (
    <Group gap="0 10px" fz="xs" c="dimmed">
      {invoice && !invoice.share && <span>{t("statements.invoice.notShared")}</span>}
      {Number(billed) !== 0 && (
        <span>{t("statements.invoice.billed", { amount: words.amount(billed) })}</span>
      )}
      {Number(due) !== 0 && (
        <Link className="link" to="/statements" search={{ month: due_in, tab: "adjustments" }}>
          {t("statements.invoice.due", { amount: words.amount(due), month: words.month(due_in) })}
        </Link>
      )}
    </Group>
  );
}

interface InvoiceDialogProps {
  month: Month;
  store: Reconciliation;
  onClose: () => void;
}

const pathOf = ({ month, store }: InvoiceDialogProps) => ({
  month: month.month,
  store: store.store_id,
});

function EditInvoice(props: InvoiceDialogProps) {
  const { month, store, onClose } = props;
  const { t } = useTranslation();
  const words = useWording();
  const { amount = "", reference = "", share = false } = store.invoice ?? {};
  const [body, setBody] = useState({ amount, reference, share });
  const params = { path: pathOf(props) };
  const save = useStatementChange(
    () => unwrap(api.PUT("/statements/{month}/invoices/{store}", { params, body })),
    onClose,
  );
  const errors = fieldErrors(save.error);
  return (
    <FormDialog
      title={t("statements.invoice.title", {
        store: words.store(store.store_id, store.store),
        month: words.month(month.month),
      })}
      submitLabel={t("action.save")}
      change={save}
      fields={["amount", "share"]}
      onClose={onClose}
    >
      <TextInput
        label={t("statements.amountIn", { currency: month.currency })}
        description={t("statements.invoice.amountHelp", {
          iceberg: words.amount(store.iceberg),
          other: words.amount(store.other),
        })}
        data-autofocus
        inputMode="decimal"
        value={body.amount}
        error={errors.amount}
        onChange={(event) => setBody({ ...body, amount: event.currentTarget.value })}
      />
      <TextInput
        label={t("statements.invoice.reference")}
        maxLength={100}
        value={body.reference}
        onChange={(event) => setBody({ ...body, reference: event.currentTarget.value })}
      />
      {month.state !== "unbilled" && (
        <Checkbox
          label={t("statements.invoice.share")}
          description={t("statements.invoice.shareHelp", { month: words.month(store.due_in) })}
          checked={body.share}
          error={errors.share}
          onChange={(event) => setBody({ ...body, share: event.currentTarget.checked })}
        />
      )}
    </FormDialog>
  );
}

function DeleteInvoice(props: InvoiceDialogProps) {
  const { store, onClose } = props;
  const { t } = useTranslation();
  const words = useWording();
  const params = { path: pathOf(props) };
  const remove = useStatementChange(
    () => unwrap(api.DELETE("/statements/{month}/invoices/{store}", { params })),
    onClose,
  );
  return (
    <FormDialog
      title={t("statements.invoice.delete")}
      submitLabel={t("statements.delete")}
      danger
      change={remove}
      onClose={onClose}
    >
      <Facts>
        <Fact label={t("statements.store")}>{words.store(store.store_id, store.store)}</Fact>
        <Fact label={t("statements.amount")}>
          <Amount value={store.invoice?.amount ?? "0"} />
        </Fact>
      </Facts>
      {Number(store.billed) !== 0 && (
        <Text>
          {t("statements.invoice.reversed", {
            amount: words.amount(store.billed),
            month: words.month(store.due_in),
          })}
        </Text>
      )}
    </FormDialog>
  );
}
