/**
 * Managing stores. JMX, {@code $stores}, descriptors, the command line and WildFly all end at {@link StoreAdmin}, and
 * {@link SettingsText} reads their settings into a {@link StoreSpec}.
 */
@NullMarked
package io.trunkline.broker.internal.admin;

import org.jspecify.annotations.NullMarked;
