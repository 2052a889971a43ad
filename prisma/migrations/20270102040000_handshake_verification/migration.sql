ALTER TYPE verification_method ADD VALUE 'handshake';
