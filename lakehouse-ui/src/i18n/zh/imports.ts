import type { imports as english } from "../en/imports";
import type { Translation } from "../translation";

export const imports: Translation<typeof english> = {
  import: {
    open: "导入",
    choose: "选择 CSV 文件",
    drop: "或将文件拖到此处。确认之前不会有任何更改。",
    ready: "可以导入",
    nothing: "此文件不会带来任何更改",
    counts:
      "新增 {{added, number}} 行，更改 {{changed, number}} 行，{{unchanged, number}} 行不变。",
    errors_other: "有 {{count, number}} 个错误，无法导入",
    errorsAdvice: "请修正文件后重新选择。",
    ignored: "以下列不会被读取：{{columns}}",
    row: "行",
    problem: "问题",
    outcomes: { added: "新增", changed: "更改" },
    apply_other: "导入 {{count, number}} 行",
    done_other: "已导入 {{count, number}} 行",
  },
};
