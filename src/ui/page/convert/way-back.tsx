import type { ReactNode } from "react";
import type { DiffLine } from "../../engine/types.js";
import { Badge, Panel } from "../controls.js";

const CONTEXT_LINES = 3;
const SIGNS = { same: " ", added: "+", removed: "−" };

interface WayBackProps {
  lines: readonly DiffLine[] | undefined;
  version: string | undefined;
  isStale: boolean;
}

/** How the input differs from what the conversions alone bring back. */
export function WayBack({ lines = [], version, isStale }: WayBackProps): ReactNode {
  const isChange = ({ kind }: DiffLine): boolean => kind !== "same";
  const differs = lines.some(isChange);
  const isShown = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(isChange);
  const verdict = differs ? <Badge tone="warning">Differs</Badge> : <Badge tone="good">Unchanged</Badge>;
  return (
    <Panel
      title="The way back"
      className="way-back"
      isStale={isStale}
      tools={version !== undefined && !isStale && verdict}
    >
      {differs ? (
        <div className="diff" tabIndex={0} role="group" aria-label="Differences">
          {lines.map(({ kind, text }, index) => {
            if (!isShown(index))
              return isShown(index - 1) ? (
                <div key={index} className="gap">
                  ⋯
                </div>
              ) : null;
            return (
              <div key={index} className={kind}>
                {SIGNS[kind]} {text}
              </div>
            );
          })}
        </div>
      ) : (
        version !== undefined && <p className="hint">Converted back to {version}, the result is the input again.</p>
      )}
    </Panel>
  );
}
