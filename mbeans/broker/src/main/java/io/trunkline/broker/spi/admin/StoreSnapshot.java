package io.trunkline.broker.spi.admin;

import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.spi.model.StoreFigures;
import java.util.List;

/** A store as it was in one turn of its lane. The diagnosis and the subscriptions are empty unless they were asked for. */
public record StoreSnapshot(StoreFigures figures, String diagnosis, List<SubscriptionInfo> subscriptions) {}
