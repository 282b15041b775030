/** The API keys that Kaftap's own logic names. `schemas.ts` knows all of them. */
export const API = {
  Produce: 0,
  Fetch: 1,
  ListOffsets: 2,
  Metadata: 3,
  ControlledShutdown: 7,
  FindCoordinator: 10,
  JoinGroup: 11,
  SyncGroup: 14,
  DescribeGroups: 15,
  SaslHandshake: 17,
  ApiVersions: 18,
  CreateTopics: 19,
  InitProducerId: 22,
  DescribeConfigs: 32,
  AlterConfigs: 33,
  SaslAuthenticate: 36,
  CreateDelegationToken: 38,
  RenewDelegationToken: 39,
  ExpireDelegationToken: 40,
  DescribeDelegationToken: 41,
  IncrementalAlterConfigs: 44,
  AlterUserScramCredentials: 51,
  Envelope: 58,
  FetchSnapshot: 59,
  DescribeCluster: 60,
  DescribeTopicPartitions: 75,
  ShareFetch: 78,
  ShareAcknowledge: 79,
  StreamsGroupHeartbeat: 88,
  StreamsGroupDescribe: 89,
} as const;

export function isLoginApi(apiKey: number): boolean {
  return apiKey === API.SaslHandshake || apiKey === API.SaslAuthenticate;
}
