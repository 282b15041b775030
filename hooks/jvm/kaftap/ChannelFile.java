package kaftap;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Where Kaftap listens, and the tokens by which each end knows the other. */
final class ChannelFile {
    final int port;
    final String hookToken;
    final String kaftapToken;

    ChannelFile(String path) throws IOException {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(new FileInputStream(path), StandardCharsets.US_ASCII))) {
            String[] words = reader.readLine().split(" ");
            port = Integer.parseInt(words[0]);
            hookToken = words[1];
            kaftapToken = words[2];
        }
    }
}
