/**
 * Reads what {@code io.trunkline.it.recorded} has written in the nodes, and checks it. Each checker returns its violations as
 * sentences, and has a test that feeds it bad histories.
 */
package io.trunkline.it.histories;
