import { useTranslation } from "react-i18next";
import { useFormat } from "@/format/format";
import { type ByteClass, byteClasses, classColors } from "./byteClasses";
import classes from "./ClassBar.module.css";

export function Swatch({ color }: { color: string }) {
  return <span className={classes.swatch} style={{ background: color }} />;
}

export function ClassLabel({ name }: { name: ByteClass }) {
  const { t } = useTranslation();
  return (
    <span className={classes.label} title={t(`class.about.${name}`)}>
      <Swatch color={classColors[name]} />
      {t(`class.name.${name}`)}
    </span>
  );
}

interface ClassBarProps {
  bytes: Partial<Record<ByteClass, number | null>>;
  width?: number | string;
}

/** How a table's bytes divide between the classes. */
export function ClassBar({ bytes, width = 72 }: ClassBarProps) {
  const { t } = useTranslation();
  const format = useFormat();
  const parts = byteClasses.flatMap((name) => (bytes[name] ? [{ name, size: bytes[name] }] : []));
  const label = parts
    .map(({ name, size }) => `${t(`class.name.${name}`)} ${format.bytes(size)}`)
    .join(" · ");
  return (
    <div
      className={classes.bar}
      style={{ width }}
      role="img"
      aria-label={label || format.bytes(0)}
      title={label}
    >
      {parts.map(({ name, size }) => (
        <span key={name} style={{ flex: `${size} 1 0`, background: classColors[name] }} />
      ))}
    </div>
  );
}

export function ShareBar({ ratio, color }: { ratio: number; color: string }) {
  return (
    <div className={classes.bar} style={{ width: 72 }}>
      <span style={{ width: `${ratio * 100}%`, background: color }} />
    </div>
  );
}
