package io.trunkline.it.histories;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StockCheckerTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            sold out                      | 0 | 1 2 restock 3 null; 3 4 reserve 3 true; 5 6 reserve 1 false
            a sale during the restock     | 1 | 1 9 restock 3 null; 2 3 reserve 2 true
            an unknown restock applied    | 1 | 1 2 restock 3 unknown; 3 4 reserve 2 true
            an unknown restock lost       | 0 | 1 2 restock 3 unknown
            an unknown sale applied       | 1 | 1 2 restock 3 null; 3 4 reserve 2 unknown
            """)
    void passes(String name, long left, String history) {
        assertThat(StockChecker.check(Calls.of("stock", history.split("; ")), left))
                .isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an item sold twice            | oversold by 1 | 0  | 1 2 restock 3 null; 3 6 reserve 2 true; 4 5 reserve 2 true
            a sale ahead of its restock   | oversold by 2 | 1  | 1 2 reserve 2 true; 3 4 restock 3 null
            a sale from a refused restock | oversold by 1 | 0  | 1 2 restock 3 refused; 3 4 reserve 1 true
            a sale that was forgotten     | has 3 left    | 3  | 1 2 restock 3 null; 3 4 reserve 2 true
            a restock that was forgotten  | has 0 left    | 0  | 1 2 restock 3 null
            a refused sale applied        | has 1 left    | 1  | 1 2 restock 3 null; 3 4 reserve 2 refused
            less than nothing             | has -1 left   | -1 | 1 2 reserve 1 unknown
            """)
    void finds(String name, String violation, long left, String history) {
        assertThat(StockChecker.check(Calls.of("stock", history.split("; ")), left))
                .singleElement()
                .asString()
                .contains(violation);
    }
}
