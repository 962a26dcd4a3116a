package io.trunkline.security.spi.users;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PasswordVerifierTest {
    private final Deque<Runnable> hashes = new ArrayDeque<>();
    private final PasswordVerifier verifier = new PasswordVerifier(hashes::add, 1_000);

    private static byte[] bytes(PasswordHash hash) throws IOException {
        var bytes = new ByteArrayOutputStream();
        hash.write(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    private static PasswordHash read(byte[] bytes) throws IOException {
        return PasswordHash.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    private boolean afterOneHash(CompletableFuture<Boolean> answer) {
        assertThat(answer).isNotDone();
        assertThat(hashes).hasSize(1);
        hashes.remove().run();
        return answer.join();
    }

    @Test
    void storedHashIsPbkdf2WithItsOwnParameters() throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeUTF("PBKDF2WithHmacSHA256");
        out.writeInt(1_234);
        out.writeUTF("73616c74");
        // From Python: hashlib.pbkdf2_hmac("sha256", "caf\u00e9".encode(), b"salt", 1234).hex()
        out.writeUTF("1ce8cb53cdeba72731226e035f2c8d7d4a806667b4386300d6c433fc2c1ec1ff");
        PasswordHash hash = read(bytes.toByteArray());

        assertThat(hash.matches("cafe")).isFalse();
        assertThat(hash.matches("caf\u00e9")).isTrue();
        assertThat(hash.matches("cafe\u0301")).isTrue();
    }

    @Test
    void samePasswordGivesAnotherHashEachTime() throws IOException {
        assertThat(bytes(PasswordHash.of("secret", 1_000))).isNotEqualTo(bytes(PasswordHash.of("secret", 1_000)));
    }

    @Test
    void everyRefusalTakesOneHashAndOnlyTheFirstSuccessDoes() throws IOException {
        PasswordHash hash = read(bytes(PasswordHash.of("secret", 1_000)));

        assertThat(afterOneHash(verifier.check(null, "decoy"))).isFalse();
        assertThat(afterOneHash(verifier.check(hash, ""))).isFalse();
        assertThat(afterOneHash(verifier.check(hash, "secret"))).isTrue();
        assertThat(verifier.check(hash, "secret")).isCompletedWithValue(true);
        assertThat(afterOneHash(verifier.check(hash, "Secret"))).isFalse();
    }

    @Test
    void floodOfUnknownNamesLeavesRoomForAFirstLogin() {
        List<CompletableFuture<Boolean>> answers = IntStream.range(0, 1_000)
                .mapToObj(i -> verifier.check(null, "x"))
                .toList();

        assertThat(hashes).hasSize(PasswordVerifier.MOST_DECOYS);
        assertThat(answers).noneMatch(CompletableFuture::isDone);
        hashes.forEach(Runnable::run);
        assertThat(answers).allSatisfy(answer -> assertThat(answer).isCompletedWithValue(false));
    }
}
