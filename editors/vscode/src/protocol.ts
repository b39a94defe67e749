// What the picture's page and the extension say to each other.

/** Which picture a panel shows. The page keeps it over a reload of the window. */
export interface Subject {
  uri: string;
  tree?: string;
}

export type ToPage = { subject: Subject } & ({ svg: string } | { problem: string });

/** The page has been loaded, or a card was chosen: a part by its position, or the tree itself. */
export type FromPage = "ready" | { part: number | null };
