import { SourcePage } from "@/components/sources/source-page";

export const metadata = { title: "Source" };

export default async function Page({ params }: { params: Promise<{ name: string }> }) {
  return <SourcePage name={decodeURIComponent((await params).name)} />;
}
