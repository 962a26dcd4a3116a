/** The connectors' MBeans, and the router's entities and topology as JMX open data. */
@NullMarked
package io.trunkline.router.internal.jmx;

import org.jspecify.annotations.NullMarked;
