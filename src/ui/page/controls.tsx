// The small parts that every tab is made of.
import { Component, type KeyboardEvent, type ReactNode } from "react";
import { messageOf } from "../../errors/errors.js";
import { INPUT, type TextProblem, RESULT } from "../engine/types.js";

interface PanelProps {
  title: string;
  /** Stands in for the title on the screen. */
  heading?: ReactNode;
  tools?: ReactNode;
  className?: string;
  /** Dims content that is not up to date. */
  isStale?: boolean;
  children: ReactNode;
}

export function Panel({ title, heading, tools, className = "", isStale = false, children }: PanelProps): ReactNode {
  return (
    <section className={`panel ${className} ${isStale ? "stale" : ""}`} aria-label={title}>
      <header>
        {heading ?? <h2>{title}</h2>}
        <div className="tools">{tools}</div>
      </header>
      {children}
    </section>
  );
}

type Tone = "good" | "warning" | "error" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

const MAX_PROBLEMS_SHOWN = 3;

/** The messages of some underlined problems, for those who do not point at them. */
export function ProblemList({ problems }: { problems: readonly TextProblem[] }): ReactNode {
  const left = problems.length - MAX_PROBLEMS_SHOWN;
  return (
    <div className="problems" role="status">
      {problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ severity, file, line, message }, index) => (
        <p key={index} className={severity}>
          {line !== undefined && <b>{file === INPUT || file === RESULT ? `Line ${line}` : `${file}:${line}`} </b>}
          {message}
        </p>
      ))}
      {left > 0 && <p>and {left} more</p>}
    </div>
  );
}

interface Choice {
  value: string;
  label: string;
}

interface PickerProps {
  label: string;
  /** Hides the label from the eye, where the choices speak for themselves. */
  isBare?: boolean;
  value: string;
  choices: readonly (Choice | string)[];
  onChange: (value: string) => void;
}

export function Picker({ label, isBare = false, value, choices, onChange }: PickerProps): ReactNode {
  const options = choices.map((choice) => (typeof choice === "string" ? { value: choice, label: choice } : choice));
  return (
    <label className="picker">
      {!isBare && <span>{label}</span>}
      <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TabsProps {
  label: string;
  tabs: readonly { value: string; label: ReactNode }[];
  value: string | undefined;
  onChange: (value: string) => void;
}

/** The arrow keys move between tabs, as https://www.w3.org/WAI/ARIA/apg/patterns/tabs/ asks. */
export function Tabs({ label, tabs, value, onChange }: TabsProps): ReactNode {
  function move({ key, currentTarget }: KeyboardEvent<HTMLElement>): void {
    const index = tabs.findIndex((tab) => tab.value === value);
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
    if (wanted === undefined) return;
    const next = (wanted + tabs.length) % tabs.length;
    currentTarget.querySelectorAll("button")[next]?.focus();
    onChange(tabs[next]?.value ?? "");
  }
  return (
    <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {tabs.map((tab) => (
        <button
          key={tab.value}
          role="tab"
          aria-selected={tab.value === value}
          tabIndex={tab.value === value ? 0 : -1}
          onClick={() => onChange(tab.value)}
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}

interface BoundaryProps {
  /** The part is tried again whenever this changes. */
  resetKey: unknown;
  children: ReactNode;
}

/** Keeps a failure to draw one part from blanking the page, with the unsaved edits in it. */
export class Boundary extends Component<BoundaryProps, { failure?: string | undefined }> {
  override state: { failure?: string | undefined } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override componentDidUpdate({ resetKey }: BoundaryProps): void {
    if (resetKey !== this.props.resetKey && this.state.failure !== undefined) this.setState({ failure: undefined });
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <Notice tone="error">
        <span>This cannot be shown: {this.state.failure}</span>
        <button onClick={() => this.setState({ failure: undefined })}>Try again</button>
      </Notice>
    );
  }
}
